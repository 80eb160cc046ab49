// Package acl judges and sets who may use a file, or on Windows a registry key.
//
// On Windows, every account can make files, folders and junctions in ProgramData, and stays
// their owner, which lets it undo any change to their permissions. So what is found
// there counts only if its owner is trusted: the system, the administrators, or
// the account that is asking. Nothing is ever taken over from anyone else.
package acl
