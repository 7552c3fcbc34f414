// `render`, `view` and `run --view` as a user meets them; the windows are on an X server of the test's own.

#include "support/program.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "core/stopwatch.hpp"
#include "io/snapshot.hpp"
#include "pixels.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using view::Point;

bool is_near(Point seen, Point expected) { return std::hypot(seen.x - expected.x, seen.y - expected.y) < 1; }

MATCHER_P2(IsAt, x, y, "") {
  *result_listener << "it is at " << arg.x << ", " << arg.y;
  return is_near(arg, {static_cast<double>(x), static_cast<double>(y)});
}

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch waiting; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (waiting.seconds() > 60) return false;
  }
  return true;
}

/// The folder "run" has five snapshots. In them a heavy blue star is at (t, 0, 0), and a light red one is at
/// (1, 0.5, 0) from it. With `framing`, a unit of length is 60 pixels and the middle is at (160, 120).
class Pictures : public testing::Test {
 protected:
  static constexpr view::Size size{320, 240};
  const std::string framing = " --size 320x240 --span 4 --no-labels";

  Pictures() {
    fs::create_directory(scratch / "run");
    for (int number = 0; number < 5; ++number) {
      const double t = number;
      StarTable stars{.time = t};
      stars.add(1e4, {t, 0, 0}, {1, 0, 0});
      stars.add(1, {t + 1, 0.5, 0}, {1, 0, 0});
      write_snapshot(scratch / fmt::format("run/snap_{:04}.hdf5", number), stars);
    }
  }

  Outcome tucana(const std::string& line) const { return run_tucana(words(line), launch); }

  Picture rendered(const std::string& options) const {
    const Outcome outcome = tucana("render run/snap_0002.hdf5 -o one.png --overwrite" + options);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Picture::of_png(scratch / "one.png");
  }

  void expect_refusal(const std::string& line, int status, const std::string& message) const {
    const Outcome outcome = tucana(line);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Scratch scratch;
  Launch launch{.folder = scratch.path(), .environment = {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}}};
};

TEST_F(Pictures, StarsAreWhereTheCameraSeesThem) {
  const Picture from_z = rendered(framing);
  EXPECT_EQ(from_z.size, size);
  EXPECT_THAT(from_z.blue_star(), IsAt(160, 120));
  EXPECT_THAT(from_z.red_star(), IsAt(220, 90));
  EXPECT_THAT(rendered(framing + " --centre 1,1,0").blue_star(), IsAt(220, 180));
  // The eye is two spans away, so the red star is now nearer by 1 in 8, and then by 0.5 in 8.
  EXPECT_THAT(rendered(framing + " --yaw 90").red_star(), IsAt(160, 120 - 30 / (7.0 / 8)));
  EXPECT_THAT(rendered(framing + " --pitch 90").red_star(), IsAt(160 + 60 / (7.5 / 8), 120));
}

TEST_F(Pictures, RunGivesOneForEachSnapshot) {
  ASSERT_EQ(tucana("render run -o frames --spin 45" + framing).status, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "frames"), {}), 5);
  const Picture last = Picture::of_png(scratch / "frames/snap_0004.png");
  EXPECT_THAT(last.blue_star(), IsAt(160, 120));
  EXPECT_THAT(last.red_star(), IsAt(100, 90));
}

TEST_F(Pictures, ErrorComesFromTheLog) {
  const auto frame = [&](int number) {
    return Picture::of_png(scratch / fmt::format("frames/snap_{:04}.png", number));
  };
  ASSERT_EQ(tucana("render run -o frames --size 320x240").status, 0);
  const Picture second = frame(1), third = frame(2);
  scratch.write("run/log.csv", "time,cluster_energy_error,steps\n1,2e-9,50\n1.5,3e-9,70\n2,4");
  ASSERT_EQ(tucana("render run -o frames --size 320x240 --overwrite").status, 0);
  EXPECT_FALSE(frame(1) == second);
  EXPECT_TRUE(frame(2) == third) << "a half-written row is no value";
}

TEST_F(Pictures, EarlierFramesGoOnlyWhenAskedAndThenAllOfThem) {
  fs::create_directory(scratch / "frames");
  scratch.write("frames/snap_0007.png", "of a longer run");
  scratch.write("frames/poster.png", "not a frame");
  expect_refusal("render run -o frames", 2, "snap_0007.png exists");
  expect_refusal("render run -o frames --overwrite --span 2pc", 2, "--span");
  EXPECT_TRUE(fs::exists(scratch / "frames/snap_0007.png"));
  EXPECT_EQ(tucana("render run -o frames --overwrite" + framing).status, 0);
  EXPECT_FALSE(fs::exists(scratch / "frames/snap_0007.png"));
  EXPECT_EQ(contents(scratch / "frames/poster.png"), "not a frame");
}

TEST_F(Pictures, BadRequestsNameTheirCause) {
  expect_refusal("render run", 2, "-o frames");
  expect_refusal("render run -o film.png", 2, "5 snapshots need a folder");
  expect_refusal("render run -o frames --size 1920", 2, "--size: '1920' is not a width and height");
  expect_refusal("render run -o frames --size 100000x100", 2, "16 to 8192 pixels");
  expect_refusal("render run -o frames --colour age", 2, "mass|speed|binary");
  expect_refusal("render run -o frames --centre 1,2", 2, "--centre");
  expect_refusal("render . -o frames", 2, "holds no snapshot");
  expect_refusal("view absent.txt", 2, "absent.txt: No such file");
  EXPECT_FALSE(fs::exists(scratch / "frames"));
  launch.max_file_size = 1000;
  expect_refusal("render run -o frames --size 320x240", 1, "snap_0000.png");
}

TEST_F(Pictures, WithoutADisplayViewPointsToRenderAndARunGoesOn) {
  expect_refusal("view run", 1, "no display");
  expect_refusal("view run", 1, "`tucana render`");
  const Outcome run = tucana("run --model plummer -n 256 --softening 0.01 --until 0.1 -o out --view");
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_THAT(run.err, HasSubstr("goes on without a window"));
  launch.environment["__EGL_VENDOR_LIBRARY_DIRS"] = scratch.path();
  expect_refusal("render run -o frames", 1, "no EGL driver");
}

TEST_F(Pictures, ProgramLoadsNoGraphicsLibraryAtItsStart) {
  launch.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  const std::string libraries = tucana("--help").out;
  EXPECT_THAT(libraries, HasSubstr("libOpenCL"));
  EXPECT_THAT(libraries, Not(testing::ContainsRegex("lib(GL|OpenGL|EGL|glfw|cairo|font|freetype|png|X11)")));
}

TEST_F(Pictures, ModulesAreFoundBesideTheProgramWhereverItIs) {
  const fs::path built = TUCANA_BUILD_DIR "/modules/paint-" TUCANA_VERSION ".so";
  const fs::path installed = scratch / "bin" / TUCANA_MODULES_FROM_PROGRAM / built.filename();
  launch.program = scratch / "bin/tucana";
  fs::create_directories(scratch / "bin");
  fs::create_directories(installed.parent_path());
  fs::copy(TUCANA_BUILD_DIR "/tucana", launch.program);
  expect_refusal("render run -o frames", 1, "built without its 'paint' module");
  fs::copy(built, installed);
  EXPECT_THAT(rendered(framing).red_star(), IsAt(220, 90)) << "it needs no window module";

  scratch.write("libEGL.so.1", "not a library");
  launch.environment["LD_LIBRARY_PATH"] = scratch.path();
  expect_refusal("render run -o frames", 1, "libEGL.so.1");
  EXPECT_EQ(tucana("--version").status, 0);
}

class Windows : public Pictures {
 protected:
  void SetUp() override {
    ASSERT_TRUE(eventually([&] { return contents(display_file).ends_with('\n') || !server.running(); }));
    ASSERT_TRUE(server.running()) << server.wait();
    launch.environment["DISPLAY"] = fmt::format(":{}", std::stoi(contents(display_file)));
  }
  void TearDown() override { stop_server(); }

  void stop_server() {
    server.signal(SIGTERM);
    server.wait();
  }

  std::string xdotool(const std::string& line) const {
    Launch tool = launch;
    tool.program = "/usr/bin/env";
    return Program(words("xdotool " + line), tool).wait().out;
  }
  std::string title() const { return xdotool("search --name tucana getwindowname"); }
  Picture screen() const { return Picture::of_screen(scratch / "Xvfb_screen0", size); }

  testing::AssertionResult title_gets(const std::string& part) const {
    if (eventually([&] { return title().find(part) != std::string::npos; }))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the title is " << title();
  }
  testing::AssertionResult red_star_gets_to(double x, double y) const {
    if (eventually([&] { return is_near(screen().red_star(), {x, y}); })) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "it is at " << screen().red_star().x << ", " << screen().red_star().y;
  }

  /// Waits until a live window has shown two different times.
  void await_motion() const {
    ASSERT_TRUE(title_gets("live"));
    const std::string first = title();
    ASSERT_TRUE(eventually([&] { return title() != first; }));
  }

  /// Stops the run, and expects what a run without a window gives.
  void expect_unharmed(Program& run) {
    const std::size_t before = snapshots(scratch / "live").size();
    ASSERT_TRUE(eventually([&] { return snapshots(scratch / "live").size() > before || !run.running(); }));
    run.signal(SIGTERM);
    const Outcome outcome = run.wait();
    ASSERT_EQ(outcome.status, 3) << outcome;
    const std::string end = fmt::format(" --until {}", 10 * (snapshots(scratch / "live").size() + 1));
    ASSERT_EQ(tucana("resume live" + end).status, 0);
    ASSERT_EQ(tucana(simulation + " -o plain" + end).status, 0);
    expect_same_output(scratch / "live", scratch / "plain");
  }

  /// One thread keeps the run short, and leaves a core for the test.
  Program start_live_run() {
    launch.environment["POCL_MAX_PTHREAD_COUNT"] = "1";
    return Program(words(simulation + " -o live --until 100000 --view --field none"), launch);
  }

  const std::string simulation = "run --model plummer -n 256 --softening 0.01 --every 10";
  const fs::path display_file = scratch.write("display", "");
  // The pointer starts in the middle of the screen, where the window is, so that gets the keys.
  Program server{
      {"-c",
       "exec Xvfb -displayfd 3 -screen 0 320x240x24 -fbdir . -nolisten tcp -noreset -nocursor 3>display"},
      {.folder = scratch.path(), .program = "/bin/sh"}};
};

TEST_F(Windows, MouseOrbitsPansAndZooms) {
  Program viewer(words("view run --paused" + framing), launch);
  ASSERT_TRUE(red_star_gets_to(220, 90));
  xdotool("mousemove 40 100 mousedown 1 mousemove 280 100 mouseup 1");
  ASSERT_TRUE(red_star_gets_to(100, 90)) << "a drag across the shorter side is half a turn";
  xdotool("mousedown 3 mousemove 250 150 mouseup 3");
  ASSERT_TRUE(red_star_gets_to(70, 140));
  xdotool("key r click 4");
  ASSERT_TRUE(red_star_gets_to(160 + 1.2 * 60, 120 - 1.2 * 30));
  xdotool("key minus keydown shift mousedown 1 mousemove 200 150 mouseup 1 keyup shift");
  ASSERT_TRUE(red_star_gets_to(170, 90));
  xdotool("key r search --name tucana windowsize 200 120");
  ASSERT_TRUE(red_star_gets_to(130, 45));
  xdotool("mousemove 50 50 key q");
  EXPECT_EQ(viewer.wait().status, 0);
}

TEST_F(Windows, KeysAndTimelineMoveThroughTheRun) {
  Program viewer(words("view run --paused" + framing), launch);
  ASSERT_TRUE(title_gets("t = 0 · paused at 1 of 5"));
  xdotool("key Right");
  ASSERT_TRUE(title_gets("t = 1 · paused at 2 of 5"));
  EXPECT_THAT(screen().red_star(), IsAt(220, 90)) << "the camera follows";
  xdotool("key f Left");
  ASSERT_TRUE(red_star_gets_to(160, 90)) << "the camera holds still";
  xdotool("key Up Up space");
  ASSERT_TRUE(title_gets("t = 4 · paused at 5 of 5"));
  xdotool("key l mousemove 160 230 mousedown 1");
  ASSERT_TRUE(title_gets("t = 2 ·"));
  xdotool("mousemove 0 100 mouseup 1");
  ASSERT_TRUE(title_gets("t = 0 ·"));

  scratch.write("run/snap_0004.hdf5", "");
  xdotool("key End");
  ASSERT_TRUE(title_gets("5 of 5"));
  xdotool("key Left");
  ASSERT_TRUE(title_gets("t = 3 ·"));
  xdotool("key Escape");
  const Outcome outcome = viewer.wait();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("snap_0004.hdf5"));
}

TEST_F(Windows, HelpColoursAndScreenshots) {
  Program viewer(words("view run/snap_0002.hdf5" + framing), launch);
  ASSERT_TRUE(title_gets("t = 2"));
  const Picture plain = screen();
  xdotool("key h");
  ASSERT_TRUE(eventually([&] { return screen() != plain; }));
  xdotool("key Escape");
  ASSERT_TRUE(eventually([&] { return screen() == plain; }));

  scratch.write("tucana-0001.png", "an earlier one");
  xdotool("key s c");
  ASSERT_TRUE(eventually([&] { return std::isnan(screen().red_star().x); })) << "by speed, both are blue";
  xdotool("key q");
  EXPECT_THAT(viewer.wait().err, HasSubstr("saved tucana-0002.png"));
  EXPECT_TRUE(Picture::of_png(scratch / "tucana-0002.png") == plain);
  EXPECT_EQ(contents(scratch / "tucana-0001.png"), "an earlier one");
}

TEST_F(Windows, ClosingALiveOneLeavesTheRunGoingWithTheSameBits) {
  Program run = start_live_run();
  ASSERT_NO_FATAL_FAILURE(await_motion());
  xdotool("key space");
  ASSERT_TRUE(title_gets("frozen"));
  xdotool("key q");
  ASSERT_TRUE(eventually([&] { return title().empty(); }));
  expect_unharmed(run);
}

TEST_F(Windows, RunOutlivesItsDisplay) {
  Program run = start_live_run();
  ASSERT_NO_FATAL_FAILURE(await_motion());
  stop_server();
  expect_unharmed(run);
}

TEST_F(Windows, LiveOneEndsWithItsRun) {
  Program run = start_live_run();
  ASSERT_TRUE(title_gets("tucana"));
  xdotool("key space");
  run.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return title().empty(); }));
  const Outcome finished = tucana(simulation + " -o short --until 1 --view");
  EXPECT_EQ(finished.status, 0) << finished;
  EXPECT_TRUE(eventually([&] { return title().empty(); }));
}

}  // namespace
}  // namespace tucana::test
