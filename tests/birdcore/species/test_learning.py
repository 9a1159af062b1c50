import numpy as np

from birdcore.detection.head import Head, Stack
from birdcore.species.learning import Lesson


def test_a_box_says_which_window_holds_the_sound():
    """Every clip with the sound also has a louder bystander, in two other windows."""
    sound, bystander = np.eye(8, dtype=np.float32)[:2]
    placed = np.array([2 * bystander, 2 * bystander, sound] * 4 + [-sound] * 3)
    clip, everything = np.arange(15) // 3, np.ones(15, bool)

    def learnt(boxed):
        return Lesson(placed, clip, clip < 4, boxed, np.zeros(15), 0).direction(everything)

    assert learnt(~everything).argmax() == 1
    assert learnt(placed[:, 0] > 0).argmax() == 0


def test_stacked_heads_give_what_each_does_alone_with_or_without_a_hidden_layer():
    rng = np.random.default_rng(0)
    values, heads = rng.random((5, 8), np.float32), []
    for units in (3, 0, 2):
        numbers = (rng.normal(size=n).astype("f4") for n in ((8, 2 + units), 2 + units, units))
        heads.append(Head("any", *numbers, gain=0.5, floor=-1.0))
    stack = Stack(heads)
    for head, logits in zip(heads, stack.finish(values @ stack.weights).T, strict=True):
        learnt, prior, *hidden = (values @ head.weights + head.biases).T
        prior += sum(np.maximum(unit, 0) * w for unit, w in zip(hidden, head.hidden, strict=True))
        np.testing.assert_allclose(logits, learnt + 0.5 * np.logaddexp(prior, -1), atol=1e-5)
        np.testing.assert_allclose(Head.unpacked(head.packed()).logits(values), logits, atol=1e-5)
