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
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-26]
    runs-on: ${{ matrix.os }}
    env:
      # The runners' virtual GPU is known to hang llama-server, or to give it wrong results.
      LLAMA_ARG_DEVICE: none
    steps:
      - uses: actions/checkout@v4
      - run: installers/bootstrap.sh doctor
      - run: installers/bootstrap.sh test --label-exclude real
      # MLX and Ollama still use that GPU, so a failure here need not be Twinbench's.
      - run: installers/bootstrap.sh test --label-regex real
        continue-on-error: true
        timeout-minutes: 30
      - run: installers/macos/brew_install.sh
      - run: brew test local/twinbench/twinbench

  # With Qt's own build, since Homebrew's cannot be copied into a bundle.
  macos-dmg:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v4
      - uses: jurplel/install-qt-action@v4
        with:
          # Earlier ones do not build with Xcode 26.4. Qt 6.12 needs a deployment target of 14.4.
          version: 6.11.1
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
