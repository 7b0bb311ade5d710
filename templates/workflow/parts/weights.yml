      - uses: << uses.cache >>
        with:
          path: .weights
          key: weights-<< "${{ env.MODEL }}-" if names_model else "" >>${{ env.MODEL_REVISION }}
