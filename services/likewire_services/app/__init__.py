"""What puts the services together and starts them: wiring, the cluster and the commands."""
