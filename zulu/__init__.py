"""The Zulu competition: budgeted tasks, scoring, server and client."""
