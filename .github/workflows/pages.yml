name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: _build/cache
          key: results-${{ hashFiles('src/**', 'uv.lock') }}-${{ github.sha }}
          restore-keys: results-${{ hashFiles('src/**', 'uv.lock') }}-
      - id: pages
        uses: actions/configure-pages@v6
      - run: make pdf PROFILE=full
        env:
          CHROMIUM: /usr/bin/google-chrome
          UNCOARSEN_SITE: ${{ steps.pages.outputs.base_url }}
          UNCOARSEN_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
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
