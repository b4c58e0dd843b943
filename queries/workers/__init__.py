"""Where queries run: in the caller's thread, in threads, or in other processes."""
