from likewire_services.cli.main import main

main()
