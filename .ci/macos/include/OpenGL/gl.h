#pragma once

// Qt's headers want OpenGL's types from Apple's framework. Linux's header has the same ones.
#include <GL/gl.h>
