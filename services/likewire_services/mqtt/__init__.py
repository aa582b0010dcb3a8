"""The bridge that publishes the codes which arrive at an MQTT broker. It is a client, with a publisher's token."""
