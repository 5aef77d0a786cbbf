#pragma once

#include "models/import/draft/tool_reader.h"

namespace twinbench {

/// What is in doubt after `settleLengthColumns`. Each is a column, or -1.
struct LengthDoubts {
    /// It has the lengths that were meant, and another column has those that the server counted.
    int intended = -1;
    /// It varies while the prompt's length does not, so it could be a depth, a window or the context.
    int unexplained = -1;
    /// It is named like a speed, and holds lengths.
    int notASpeed = -1;
    /// It is taken for the context by its cells alone.
    int unnamed = -1;
};

/// A table can have several lengths: the context that was meant, the prompt as it was counted, the cached depth and the
/// server's window. This tells them apart by their names and values, and corrects the guesses.
LengthDoubts settleLengthColumns(const RawTable& table, std::vector<ColumnGuess>& guesses);

/// The tokens in a cell of a column of lengths, in which 1 stands for `unit` tokens unless the cell says otherwise.
std::optional<int> tokensIn(const QString& cell, int unit = 1);

/// Whether two lengths are too far apart to be one prompt, counted by two tokenizers.
bool lengthsDisagree(int a, int b);

} // namespace twinbench
