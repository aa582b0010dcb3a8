"""The `pks` method, as published: a topic and a bitmask of its keywords."""
