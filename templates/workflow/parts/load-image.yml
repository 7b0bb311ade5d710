      - uses: << uses.download >>
        with:
          name: image
      - run: docker load --input image.tar && rm image.tar
