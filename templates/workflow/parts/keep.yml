      - uses: << uses.upload >>
        if: always()
        with:
          name: << artifact | default("gpu-ci") >>
          path: << folder | default("gpu-ci-out") >>
          overwrite: true
