# A run that fills every section of the report. One cell fails unless FIXED is set.
name: Wheels
on: push
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - name: Lint
        run: echo "::warning file=setup.py,line=3::An old option"
  prepare:
    runs-on: ubuntu-latest
    steps:
      - name: Fetch
        run: |
          sleep 0.3
          printf '| Part | State |\n|---|--:|\n| cutlass | ~~old~~ **new** |' >> "$GITHUB_STEP_SUMMARY"
      - name: Sum up
        run: |
          cat >> "$GITHUB_STEP_SUMMARY" <<'END'
          Fetched from https://example.org/parts
          - [x] checked

          <details><summary>Sizes</summary>

          <table><tr><td colspan="2">12 MB</td></tr></table>
          </details>
          END
  build:
    needs: prepare
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.12", "3.13"]
        cuda: ["12.8", "13.0"]
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          seq -f 'package %g' 200
          printf 'a \033[1;31mNee\033[0mdle in \033[38;2;0;0;128mnavy\033[m\033[K for ${{ matrix.python }}\n'
      - name: Never
        if: false
        run: "true"
      - name: Compile
        run: |
          c++ -c small.cpp
          c++ -c large.cpp
          if [ ${{ matrix.python }}-${{ matrix.cuda }} = 3.13-13.0 ] && [ -z "$FIXED" ]; then
            c++ -fdiagnostics-color=always -c broken.cpp || { seq -f 'aftermath %g' 100; exit 1; }
          fi
  test:
    needs: build
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mikepenz/action-junit-report@v3
        with: {report_paths: junit.xml}
      - uses: actions/upload-artifact@v4
        with: {name: wheels, path: dist, overwrite: true}
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo published
