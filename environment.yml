# conda env create -f environment.yml, run in this folder. Then: conda activate pca-casebook
name: pca-casebook
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.15
  - pip
  # The project itself, with its libraries at their pinned versions.
  - pip: ["-c requirements.lock", "-e .[lab]"]
