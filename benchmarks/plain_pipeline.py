"""The textbook way to score a folder of 10 s clips: librosa, then Keras with `tanh-cnn`.

The network is untrained, which makes no difference to its speed.
"""

import sys
from pathlib import Path

import librosa
import numpy as np

from birdcore.training.networks import tanh_cnn

BATCH = 256


def features(path: Path) -> np.ndarray:
    samples, rate = librosa.load(path, sr=44_100)
    mel = librosa.feature.melspectrogram(
        y=samples, sr=rate, n_fft=1024, hop_length=512, window="hamming", n_mels=40, power=1
    )
    return np.log(mel + 1e-6).T[..., None]


def main(folder: Path) -> None:
    network, paths = tanh_cnn(), sorted(folder.iterdir())
    for start in range(0, len(paths), BATCH):
        batch = paths[start : start + BATCH]
        logits = network.predict(np.stack([features(path) for path in batch]), verbose=0)["logit"]
        for path, logit in zip(batch, logits[:, 0], strict=True):
            print(path, 1 / (1 + np.exp(-logit)), sep=",")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
