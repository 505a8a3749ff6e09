"""The two layouts of a layer's matrix."""

import numpy as np
import pytest

import gatesim

BY_COLUMN = [np.array([[1, -1], [1, -1]]), np.array([[1], [1]])]
BIASES = [[-0.5, 1.5], [-1.5]]


def test_the_layout_of_scikit_learn_is_named_and_read():
    with pytest.raises(gatesim.GatesimError, match=r"scikit-learn and Keras.*transposed=True"):
        gatesim.from_layers(BY_COLUMN, BIASES)
    network = gatesim.from_layers(BY_COLUMN, BIASES, transposed=True)
    assert network.table()["y"].tolist() == [0, 1, 1, 0]


def test_transposing_is_advised_only_if_every_layer_would_fit():
    with pytest.raises(gatesim.GatesimError, match="leave out transposed=True"):
        gatesim.from_layers([matrix.T for matrix in BY_COLUMN], BIASES, transposed=True)
    with pytest.raises(gatesim.GatesimError, match="layer 2") as caught:
        gatesim.from_layers([np.ones((2, 3)), np.ones((2, 1))], BIASES)
    assert "transposed" not in str(caught.value)
