"""The web backend, which shares a knowledge base among concurrent requests. The entry point is `service`."""
