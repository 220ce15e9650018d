"""From boxes to positions on the ground, and how far each can be trusted."""
