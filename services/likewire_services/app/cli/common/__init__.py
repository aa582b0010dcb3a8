"""What the commands share: options, reading their inputs, and printing."""
