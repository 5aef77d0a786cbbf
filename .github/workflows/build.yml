name: Build
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: packages/*.deb

  macos-homebrew:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: installers/bootstrap.sh test
      - run: installers/macos/brew_install.sh
      - run: brew test local/twinbench/twinbench

  # With Qt's own build, since Homebrew's cannot be copied into a bundle.
  macos-dmg:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: jurplel/install-qt-action@v4
        with:
          version: 6.8.*
          modules: qtcharts
      - run: brew install boost nlohmann-json
      - run: >
          cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF -DTWINBENCH_DEPLOY_QT=ON
          -DCMAKE_OSX_DEPLOYMENT_TARGET=13.3
      - run: cmake --build build
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: dmg
          path: packages/*.dmg
