// Qt includes this header of Apple's. gl.h has all that it needs.
