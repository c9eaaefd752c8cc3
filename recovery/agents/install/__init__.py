"""Put recover into an agent's settings, and take it out."""
