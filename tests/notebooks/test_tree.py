"""The drawing of a signature's trees."""

from itertools import combinations

import pytest
from matplotlib import pyplot

from merklink import InvalidSignature, PrivateKey
from merklink.notebook import draw_tree


@pytest.mark.parametrize(("upper", "lower"), [(0, 0), (700, 21), (1023, 31)])
def test_the_leaves_and_their_siblings_are_marked_and_labelled_legibly(tmp_path, upper, lower):
    key = PrivateKey.generate(tmp_path / "key", "10/1,5/1")
    if index := 32 * upper + lower:
        key.advance(index)
    figure = draw_tree(key.sign(b""))
    (axes,) = figure.axes

    def marked(marker):
        return [tuple(line.get_xydata()[0]) for line in axes.lines if line.get_marker() == marker]

    assert marked("*") == [(upper % 32, 10), (lower, 18)]
    assert sorted(row for _, row in marked("s")) == [*range(1, 11), *range(14, 19)]
    assert (lower ^ 1, 18) in marked("s")
    labels = [text.get_text() for text in axes.texts]
    assert ("leaves 512 to 1,023" if upper < 512 else "leaves 0 to 511") in labels
    assert f"leaf {lower} signs the message" in labels

    figure.canvas.draw()
    boxes = [each.get_window_extent() for each in (*axes.texts, axes.get_legend())]
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert figure.number not in pyplot.get_fignums()


def test_only_a_signature_is_drawn():
    with pytest.raises(InvalidSignature, match="not an LMS or XMSS signature"):
        draw_tree(b"hello")
    with pytest.raises(InvalidSignature, match="this one is XMSS"):
        draw_tree(bytes(2500))
