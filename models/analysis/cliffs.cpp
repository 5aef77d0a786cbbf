#include "models/analysis/cliffs.h"

#include "models/common/statistics.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr int shortestCourse = 4;
constexpr int mostCourses = 4;
/// A smaller change in speed is not named.
constexpr double leastJump = 1.2;

struct TokenTime {
    int depth = 0;
    double middle = 0;
    double ms = 0;
};

/// A straight line through the points from `begin` up to `end`.
struct Course {
    int begin = 0;
    int end = 0;
    double base = 0;
    double slope = 0;
    /// The sum of the points' squared relative distances from it.
    double misfit = 0;

    double at(double depth) const { return std::max(base + slope * depth, 1e-9); }
};

/// Least squares on relative distances, for any run of points in constant time.
class CourseFitter {
public:
    explicit CourseFitter(const std::vector<TokenTime>& points) : m_sums(1)
    {
        for (const TokenTime& point : points) {
            const double one = 1 / point.ms;
            const double depth = point.middle / point.ms;
            const Sums terms{one * one, one * depth, depth * depth, one, depth};
            Sums& sums = m_sums.emplace_back(m_sums.back());
            std::ranges::transform(sums, terms, sums.begin(), std::plus());
        }
    }

    Course fit(int begin, int end) const
    {
        Sums sums{};
        std::ranges::transform(m_sums[end], m_sums[begin], sums.begin(), std::minus());
        const auto [oneOne, oneDepth, depthDepth, one, depth] = sums;
        const double determinant = oneOne * depthDepth - oneDepth * oneDepth;
        const double slope = determinant > 0 ? (oneOne * depth - oneDepth * one) / determinant : 0;
        const double base = (one - slope * oneDepth) / oneOne;
        return {begin, end, base, slope, std::max(0.0, end - begin - base * one - slope * depth)};
    }

private:
    using Sums = std::array<double, 5>;
    std::vector<Sums> m_sums;
};

/// The median of three neighbours removes a lone stalled step, and leaves a line or a jump as it is. A long curve is
/// thinned, since the search takes time with the square of its length.
std::vector<TokenTime> steadied(const std::vector<SpeedAtDepth>& speeds)
{
    constexpr size_t mostPoints = 160;
    std::vector<TokenTime> points;
    for (size_t index = 0; index < speeds.size(); index += 1 + speeds.size() / mostPoints) {
        double speed = speeds[index].tokensPerSecond;
        if (index > 0 && index + 1 < speeds.size()) {
            const double middle =
                *median({speeds[index - 1].tokensPerSecond, speed, speeds[index + 1].tokensPerSecond});
            speed = std::max(speed / middle, middle / speed) > leastJump ? middle : speed;
        }
        points.push_back({speeds[index].depth, speeds[index].middle, 1000 / speed});
    }
    return points;
}

/// The fewest lines that describe the first `count` points. Each further one has to remove much of the misfit.
std::vector<Course> coursesOf(const CourseFitter& fitter, int count)
{
    constexpr double leastNoise = 0.02;
    constexpr double priceOfCourse = 30;
    constexpr double priceOfPoint = 0.03 * 0.03;
    struct Best {
        double misfit = INFINITY;
        int begin = 0;
        int endBefore = 0;
    };
    // By the number of courses, and by the points that they cover.
    std::vector best(mostCourses + 1, std::vector<Best>(count + 1));
    best[0][0].misfit = 0;
    int chosen = 1;
    const auto score = [&](int courses) {
        return count * std::log(best[courses][count].misfit / count + leastNoise * leastNoise) +
               priceOfCourse * courses;
    };
    for (int courses = 1; courses <= mostCourses; ++courses) {
        for (int end = courses * shortestCourse; end <= count; ++end) {
            for (int begin = 0; begin <= end - shortestCourse; ++begin) {
                const double own = fitter.fit(begin, end).misfit;
                // A step that has the cliff within it lies on neither line, so one point may be left out.
                for (int endBefore = std::max(0, begin - (courses > 1)); endBefore <= begin; ++endBefore) {
                    const double misfit =
                        best[courses - 1][endBefore].misfit + own + (begin - endBefore) * priceOfPoint;
                    if (misfit < best[courses][end].misfit)
                        best[courses][end] = {misfit, begin, endBefore};
                }
            }
        }
        chosen = score(courses) < score(chosen) ? courses : chosen;
    }
    std::vector<Course> courses;
    for (int end = count; chosen > 0; end = best[chosen--][end].endBefore)
        courses.insert(courses.begin(), fitter.fit(best[chosen][end].begin, end));
    return courses;
}

/// Swapping mostly sets in at the last few steps, which are too few for a course of their own. Returns how many points
/// come before such a fall.
int pointsBeforeLastFall(const CourseFitter& fitter, const std::vector<TokenTime>& points)
{
    constexpr int fittedPoints = 12;
    const auto count = static_cast<int>(points.size());
    for (int first = count - shortestCourse + 1; first < count; ++first) {
        const Course before = fitter.fit(std::max(0, first - fittedPoints), first);
        const double leastFall = first + 1 == count ? 2.2 : 1.5;
        const auto hasFallen = [&](const TokenTime& point) {
            return point.ms > leastFall * std::max(before.at(point.middle), points[first - 1].ms);
        };
        if (std::all_of(points.begin() + first, points.end(), hasFallen))
            return first;
    }
    return count;
}

std::optional<Cliff> cliffBetween(const Course& left, const Course& right, const std::vector<TokenTime>& points)
{
    const TokenTime& before = points[left.end - 1];
    const TokenTime& after = points[right.begin];
    const double endDepth = points[right.end - 1].middle;
    const double jump = left.at(after.middle) / right.at(after.middle);
    const double atEnd = left.at(endDepth) / right.at(endDepth);
    const auto cliff = [&](Cliff::Shape shape, double ratio) {
        return Cliff{.shape = shape, .before = before.depth, .after = after.depth, .speedRatio = ratio};
    };
    // The points themselves must show the jump, and not only the lines' ends.
    if (jump < 1 / leastJump && after.ms > before.ms)
        return cliff(Cliff::Shape::Drop, jump);
    if (jump > leastJump && after.ms < before.ms) {
        // If the course began as fast, this is the end of a disturbance that came too early to be seen coming.
        const TokenTime& first = points[left.begin];
        const bool wasAlwaysSlower = first.ms > std::sqrt(jump) * right.at(first.middle);
        return wasAlwaysSlower ? std::optional(cliff(Cliff::Shape::Rise, jump)) : std::nullopt;
    }
    const bool grewBefore = left.at(before.middle) > 1.1 * left.at(points[left.begin].middle);
    if (grewBefore && atEnd > leastJump && std::abs(right.slope) < left.slope / 3)
        return cliff(Cliff::Shape::LevelsOff, atEnd);
    // A short course says little of where its line would be much further on.
    if (atEnd < 1 / 1.5 && left.end - left.begin >= 2 * shortestCourse && left.slope >= 0)
        return cliff(Cliff::Shape::Steepens, atEnd);
    return std::nullopt;
}

/// A disturbance comes and goes, while a cliff holds for all that lies deeper.
bool returnsToCourse(const Course& left, const Course& last, const Cliff& cliff, const std::vector<TokenTime>& points)
{
    const double depth = points[last.begin].middle;
    return std::abs(std::log(left.at(depth) / last.at(depth))) < std::abs(std::log(cliff.speedRatio)) / 2;
}

} // namespace

CurveShape shapeOf(Phase phase, const std::vector<SpeedAtDepth>& speeds)
{
    if (std::ssize(speeds) < shortestCourse)
        return {};
    const std::vector<TokenTime> points = steadied(speeds);
    const CourseFitter fitter(points);
    // No token gets cheaper with depth, so a line that falls goes on level.
    const auto costOf = [&](const Course& course, double factor) {
        return course.slope > 0 ? TokenCost{course.base * factor, course.slope * factor}
                                : TokenCost{course.at(points[course.end - 1].middle) * factor, 0};
    };
    if (std::ssize(points) < 2 * qsizetype{shortestCourse})
        return {{}, costOf(fitter.fit(0, static_cast<int>(points.size())), 1)};
    const int count = pointsBeforeLastFall(fitter, points);
    const std::vector<Course> courses = coursesOf(fitter, count);
    std::vector<Cliff> cliffs;
    for (size_t index = 1; index < courses.size(); ++index) {
        const auto cliff = cliffBetween(courses[index - 1], courses[index], points);
        if (cliff && index + 1 < courses.size() &&
            returnsToCourse(courses[index - 1], courses[index + 1], *cliff, points))
            ++index;
        else if (cliff)
            cliffs.push_back(*cliff);
    }
    if (count < std::ssize(points)) {
        cliffs.push_back({.before = points[count - 1].depth,
                          .after = points[count].depth,
                          .speedRatio = points[count - 1].ms / points[count].ms});
    }
    for (Cliff& cliff : cliffs)
        cliff.phase = phase;
    const bool endsInFall = count < std::ssize(points);
    return {cliffs,
            costOf(courses.back(), endsInFall ? points.back().ms / courses.back().at(points.back().middle) : 1)};
}

} // namespace twinbench
