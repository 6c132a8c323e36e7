"""Links between FrameNet frames and VerbNet classes (Giuglea and Moschitti, 2006)."""
