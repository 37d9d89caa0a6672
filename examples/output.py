"""What the examples share: printing a table, and the folder for their files."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt


def show(title, table, decimals=3):
    print(f"\n{title}\n{table.round(decimals).to_string()}")


def path(name):
    """A file in the folder that the script's first argument names."""
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "build/examples")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def save(ax, name):
    ax.figure.savefig(path(name))
    plt.close(ax.figure)
