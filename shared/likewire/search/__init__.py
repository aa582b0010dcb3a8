"""Finding the codes most like a profile: among local files, in files of codes, or in a server's archive."""
