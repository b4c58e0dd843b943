"""Ways to carry bytes to a system and back. None knows where a reply ends or what it means."""
