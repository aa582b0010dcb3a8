"""What a device keeps and does between requests: its folder, its outbox, its inbox and the files it hands over."""
