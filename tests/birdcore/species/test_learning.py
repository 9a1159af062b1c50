import numpy as np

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
