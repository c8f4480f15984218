#pragma once

#include "firmware/cli/command_line.h"

namespace handgate::cli {

// Each command lives in NAME_command.cpp.
void addRunCommand(Command root);
void addDemoCommand(Command root);
void addInspectCommand(Command root);
void addEnrollCommand(Command root);
void addMatchCommands(Command root);
void addCaptureCommand(Command root);
void addTrainCommand(Command root);
void addMomentsCommand(Command root);
void addReconstructCommand(Command root);
void addUsersCommand(Command root);
void addScheduleCommands(Command root);
void addLogCommand(Command root);
void addBackupCommands(Command root);
void addDoctorCommand(Command root);
void addCalibrateCommand(Command root);
void addEvaluateCommand(Command root);

/// All of them, in the order of `handgate --help`.
inline void addCommands(Command root) {
    addDemoCommand(root);
    addRunCommand(root);
    addInspectCommand(root);
    addEnrollCommand(root);
    addMatchCommands(root);
    addMomentsCommand(root);
    addReconstructCommand(root);
    addUsersCommand(root);
    addScheduleCommands(root);
    addLogCommand(root);
    addBackupCommands(root);
    addDoctorCommand(root);
    addEvaluateCommand(root);
    addCaptureCommand(root);
    addTrainCommand(root);
    addCalibrateCommand(root);
}

}  // namespace handgate::cli
