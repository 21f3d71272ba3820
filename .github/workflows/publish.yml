# Tests the book and publishes it. In the repository's settings, set the source of
# Pages to "GitHub Actions".
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
      - id: pages
        uses: actions/configure-pages@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Install PyTorch without CUDA
        run: |
          python -m venv .venv
          .venv/bin/pip install "$(grep -o '^torch==[0-9.]*' requirements.txt)" \
            --index-url https://download.pytorch.org/whl/cpu
      - run: make test
      - run: make test-site
        env:
          BOOK_SITE: ${{ steps.pages.outputs.base_url }}
          BOOK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: book/_build/html
      - uses: actions/upload-artifact@v7
        with:
          name: edition
          path: book/_build/html/edition

  colab:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13" # Colab's.
      - name: Install PyTorch without CUDA
        run: |
          python -m venv .venv-colab
          .venv-colab/bin/pip install "$(grep '^torch==' tests/colab-requirements.txt)" \
            --index-url https://download.pytorch.org/whl/cpu
      - run: make test-colab

  deploy:
    needs: [build, colab]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab opens only notebooks that are in a repository. Each run replaces this branch.
  edition:
    needs: deploy
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - run: git switch --orphan clean-edition
      - uses: actions/download-artifact@v8
        with:
          name: edition
      - run: |
          git add -- *.ipynb
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -m "Build the clean edition from $GITHUB_SHA"
          git push --force origin clean-edition
