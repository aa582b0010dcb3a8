apiVersion: v2
name: likewire
description: The seven likewire services, on a Kafka and a Redis of your own.
type: application
version: 0.1.0
appVersion: 0.1.0
