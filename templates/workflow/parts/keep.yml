      - uses: << uses.upload >>
        if: always()
        with:
          name: gpu-ci<< suffix >><< part | default("") >>
          path: << out | default("gpu-ci-out" | below(folder)) >>
          include-hidden-files: true # a proposed baseline may be below a folder such as .ci
          overwrite: true
