"""Archives extended codes and matches profiles against the archive."""
