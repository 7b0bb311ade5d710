      - uses: << uses.cache >>
        with:
          path: << weights | default(".weights") >>
          key: weights<< suffix >>-<< "${{ env.MODEL }}-" if names_model else "" >>${{ env.MODEL_REVISION }}
