import os

import mxframe as mx
from mxframe.testing import conformance

#: Two batches of rewirings take the same path as the usual ten.
SIGNIFICANCE = mx.step("metric", "significance", rewirings=11)


# Few generated networks, besides the kit's own corner cases. For a long run: MXFRAME_EXAMPLES=500.
@conformance("mxframe-networks", SIGNIFICANCE, examples=None if "MXFRAME_EXAMPLES" in os.environ else 4)
def test_bundled_plugin(check):
    check()
