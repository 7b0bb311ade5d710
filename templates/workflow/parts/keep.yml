      - uses: << uses.upload >>
        if: always()
        with:
          name: << artifact | default("gpu-ci") >>
          path: << folder | default("gpu-ci-out") >>
          include-hidden-files: true # a proposed baseline may be below a folder such as .ci
          overwrite: true
