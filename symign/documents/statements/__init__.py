"""From one formula to its chains of sides and relations."""
