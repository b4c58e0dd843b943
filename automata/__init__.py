"""Models, their algorithms, file formats and drawing."""
