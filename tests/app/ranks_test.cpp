// `tucana run` and `tucana resume` on several devices and under mpirun.

#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

const std::string cluster = "run --model plummer -n 2003 --binary-fraction 0.02 --device cpu --every 0.125";

std::size_t messages_in(const std::string& text) {
  return std::ranges::count_if(split(text, '\n'),
                               [](std::string_view line) { return line.starts_with("error: "); });
}

class SeveralDevices : public testing::Test {
 protected:
  static nlohmann::json report(const Outcome& outcome, int status = 0) {
    EXPECT_EQ(outcome.status, status) << outcome;
    return nlohmann::json::parse(outcome.out);
  }

  Outcome tucana(const std::string& line) const { return run_tucana(words(line), launch); }

  /// Expects the output of a run on one device, with all of its threads.
  void expect_as_alone(const std::string& folder, double until) const {
    const std::string alone = fmt::format("alone-{}", until),
                      line = fmt::format("{} --until {} -o {}", cluster, until, alone);
    if (!exists(scratch / alone)) run_tucana(words(line), {scratch.path()});
    expect_same_output(scratch / folder, scratch / alone);
  }

  static void expect_sharing(const nlohmann::json& report, int ranks, int devices) {
    EXPECT_EQ(report["ranks"], ranks);
    EXPECT_EQ(report["devices"], devices);
    EXPECT_EQ(
        std::ranges::count_if(report["shared"], [](const auto& row) { return row["name"] == "far force"; }),
        1)
        << report;
  }

  Scratch scratch;
  // With one thread, small passes gain from being shared on any machine.
  Launch launch{scratch.path(), {{"POCL_MAX_PTHREAD_COUNT", "1"}, {"POCL_CPU_MAX_CU_COUNT", "1"}}};
};

TEST_F(SeveralDevices, ShareARunThatResumesOnAnyOtherNumber) {
  launch.environment["POCL_DEVICES"] = "pthread pthread pthread pthread";
  expect_sharing(report(tucana(cluster + " --device cpu --device cpu --until 0.125 -o run --json")), 1, 3);
  expect_sharing(report(tucana("resume run --until 0.25 --json")), 1, 3);
  EXPECT_EQ(report(tucana("resume run --until 0.375 --device cpu --json"))["devices"], 1);
  // Where there is a GPU, "all" means that.
  const bool only_cpus = tucana("devices --json").out.find("\"gpu\"") == std::string::npos;
  const std::string four = only_cpus ? "all" : "cpu --device cpu --device cpu --device cpu";
  expect_sharing(report(tucana("resume run --until 0.5 --json --device " + four)), 1, 4);
  ASSERT_EQ(tucana(cluster + " --until 0.5 -o alone").status, 0);
  expect_same_output(scratch / "run", scratch / "alone");
}

class Ranks : public SeveralDevices {
 protected:
  void SetUp() override {
    if (std::string_view(TUCANA_MPIRUN).empty()) GTEST_SKIP() << "tucana was built without Open MPI";
  }

  /// Each rank has a line of its own, in which NAME=VALUE may come before a semicolon. It leaves its process
  /// ID in a file.
  Program start(const Words& lines) const {
    // A container may forbid the single copy.
    Words arguments = words(
        "--allow-run-as-root --oversubscribe --bind-to none --timeout 300 --mca btl self,vader --mca pml ob1 "
        "--mca btl_vader_single_copy_mechanism none --mca odls_base_sigkill_timeout 0");
    for (const std::string& line : lines) {
      const auto parts = split(line, ';');
      const std::string script = fmt::format("echo $$ > pid$OMPI_COMM_WORLD_RANK; {} exec \"$0\" {}",
                                             parts.size() > 1 ? parts.front() : "", parts.back());
      arguments.insert(arguments.end(), {"-n", "1", "/bin/sh", "-c", script, launch.program.string(), ":"});
    }
    arguments.pop_back();
    return Program(arguments,
                   {.folder = launch.folder, .environment = launch.environment, .program = TUCANA_MPIRUN});
  }

  Outcome mpirun(std::size_t ranks, const std::string& line) const {
    return start(Words(ranks, line)).wait();
  }

  /// Once the run has got somewhere.
  void signal_rank(Program& job, int rank, int signal) const {
    while (job.running() && !exists(scratch / "run/snap_0001.hdf5")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    ASSERT_TRUE(job.running()) << job.wait();
    kill(std::stoi(contents(scratch / fmt::format("pid{}", rank))), signal);
  }

  /// Resumes the stopped run on this many ranks, to a little past its last snapshot.
  void expect_to_resume(int ranks) const {
    const double until = 0.125 * static_cast<double>(snapshots(scratch / "run").size() + 1);
    EXPECT_EQ(report(mpirun(ranks, fmt::format("resume run --until {} --json", until)))["ranks"], ranks);
    expect_as_alone("run", until);
  }

  void expect_one_message(const Words& lines, int status,
                          const testing::Matcher<std::string>& message) const {
    const Outcome outcome = start(lines).wait();
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_EQ(messages_in(outcome.err), 1) << outcome;
    EXPECT_THAT(outcome.err, message);
    EXPECT_EQ(outcome.out, "");
  }

  const std::string endless = cluster + " --until 1000 -o run --json";
};

TEST_F(Ranks, GiveTheBitsOfOne) {
  for (const int ranks : {2, 3, 4}) {
    const std::string folder = std::to_string(ranks);
    expect_sharing(report(mpirun(ranks, fmt::format("{} --until 0.25 --json -o {}", cluster, folder))), ranks,
                   ranks);
    expect_as_alone(folder, 0.25);
  }
}

TEST_F(Ranks, AllStopAtASignalToAnyAndResumeAsAnotherNumber) {
  Program job = start(Words(3, endless));
  signal_rank(job, 2, SIGTERM);
  const Outcome outcome = job.wait();
  EXPECT_EQ(report(outcome, 3)["finished"], false);
  EXPECT_THAT(outcome.err, HasSubstr("stopped by a signal"));
  expect_to_resume(2);
}

TEST_F(Ranks, AllStopAtTheWallLimitOfAny) {
  const Outcome outcome = start({endless, endless + " --wall-limit 0.01s"}).wait();
  EXPECT_GT(report(outcome, 3)["time"], 0);
  EXPECT_THAT(outcome.err, HasSubstr("stopped by --wall-limit"));
}

TEST_F(Ranks, AllEndWhenOneIsKilledAndLeaveAWholeCheckpoint) {
  Program job = start(Words(3, endless + " --checkpoint-every 0.01s"));
  signal_rank(job, 1, SIGKILL);
  EXPECT_EQ(job.wait().status, 128 + SIGKILL);
  expect_to_resume(4);
}

TEST_F(Ranks, AllEndWithOneMessageWhenAnyFails) {
  expect_one_message({endless, endless, "OCL_ICD_VENDORS=/nonexistent OCL_ICD_FILENAMES=; " + endless}, 1,
                     AllOf(HasSubstr("error: rank 2 on "), HasSubstr("no OpenCL driver")));
  expect_one_message(Words(3, "run missing.csv --until 1"), 2, HasSubstr("missing.csv"));
  expect_one_message(Words(2, endless + " --eta fast"), 2,
                     AllOf(HasSubstr("--eta"), Not(HasSubstr("rank 1"))));
  expect_one_message({endless, endless + " --seed 2"}, 2, HasSubstr("TUCANA_MPI=off"));
  EXPECT_FALSE(exists(scratch / "run"));
}

TEST_F(Ranks, AllEndWhenOneCannotBuildAKernel) {
  // Rank 1 finds another folder under that name, whose kernel for the far force is broken.
  for (const char* folder : {"kernels", "elsewhere", "elsewhere/kernels"}) create_directory(scratch / folder);
  std::ofstream(scratch / "elsewhere/kernels/direct_sum.cl")
      << "#if NEIGHBOURS\n#error spoilt\n#endif\n"
      << contents(TUCANA_SOURCE_DIR "/kernels/force/direct_sum.cl");
  const std::string line = endless + " --kernel-dir kernels";
  const Outcome outcome = start({line, "cd elsewhere &&;" + line}).wait();
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: rank 1 on "), HasSubstr("spoilt")));
}

TEST_F(Ranks, OneThatWaitsInVainForTheOthersCanBeStopped) {
  // The second rank never starts MPI. It signals the first once that has blocked SIGTERM, which is bit 15.
  scratch.write("absent",
                "until grep -qs 'SigBlk.*[4-7c-f]...$' /proc/$(cat pid0)/status; do sleep 0.1; done\n"
                "kill $(cat pid0); sleep 60\n");
  const Outcome outcome = start({endless, "exec sh absent &&;" + endless}).wait();
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("stopped while waiting for all 2 ranks"), HasSubstr("TUCANA_MPI=off")));
}

TEST_F(Ranks, NameTheLauncherThatOpenMpiNeeds) {
  launch.environment["PMI_SIZE"] = "2";
  const Outcome outcome = tucana(endless);
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("--mpi=pmix"));
}

TEST_F(Ranks, RunApartWithMpiOff) {
  const std::string run = "TUCANA_MPI=off; run --model plummer -n 200 --until 0.1 -o ";
  EXPECT_EQ(start({run + "a --seed 1", run + "b --seed 2"}).wait().status, 0);
  EXPECT_NE(contents(scratch / "a/snap_0001.hdf5"), contents(scratch / "b/snap_0001.hdf5"));
}

}  // namespace
}  // namespace tucana::test
