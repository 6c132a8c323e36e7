"""From raw text to each verb's class, frame and roles."""
