    permissions:
      contents: read
      pull-requests: write # for the comment
