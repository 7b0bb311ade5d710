    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: gpu-ci # holds the secret; required reviewers would hold up the teardown too
    permissions:
      id-token: write # to assume the AWS role
    steps:
      - uses: << uses.aws_credentials >>
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
