"""Talks to the models behind servers that speak OpenAI's protocol, if the user names the server."""
