from likewire_services.app.cli.main import main

main()
