"""Links between FrameNet frames and VerbNet classes (Giuglea and Moschitti, 2006).

"The paper" in this package is that one. It links a frame to a class in three steps: by the verbs
that they share, by the positions of their roles, and by a person's review.

Start at `frame_mapping`. It takes its counts from `sources`, has `ranker` propose links from the
features in `evidence`, and applies the decisions that `review` reads.
"""
