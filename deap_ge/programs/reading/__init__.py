"""From text and tokens to programs."""
