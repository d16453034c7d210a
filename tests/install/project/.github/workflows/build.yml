# Needs each part of an installation: the engine, the agent, and the library that finds the second compile a hit.
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          c++ -c main.cpp
          c++ -c main.cpp
          c++ main.o -o program
          ./program
      - uses: actions/upload-artifact@v4
        with:
          name: program
          path: program
