"""The Jinja templates of the pages, with their styles and scripts."""
