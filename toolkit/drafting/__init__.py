"""Writing a first description of a web application from OpenAPI or a HAR recording."""
