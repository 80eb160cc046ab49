package desktop

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// From winuser.h.
const (
	idYes, idNo  = 6, 7
	whCBT        = 5
	hcbtActivate = 5
	wmQuit       = 0x12
)

// graphical is false in session 0, where services run and nobody sees a window.
func graphical() bool {
	var session uint32
	return windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) == nil && session != 0
}

func ask(ctx context.Context, q Question) (Answer, error) {
	button, err := messageBox(ctx, q.Title, q.Text, windows.MB_YESNO, map[uintptr]string{idYes: q.Yes, idNo: q.Later})
	switch {
	case ctx.Err() != nil:
		return Dismissed, nil //nolint:nilerr // it was shown until ctx ended
	case err != nil:
		return "", err
	case button == idYes:
		return Accepted, nil
	}
	return Postponed, nil
}

func notify(ctx context.Context, title, text string) error {
	if _, err := messageBox(ctx, title, text, windows.MB_OK, nil); ctx.Err() == nil {
		return err
	}
	return nil
}

// messageBox shows a box until a button is pressed or ctx ends. A task dialog would
// take labels directly, but only in a program that has a manifest.
func messageBox(ctx context.Context, title, text string, buttons uint32, labels map[uintptr]string) (int32, error) {
	var button int32
	var err error
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		runtime.LockOSThread() // for good: the thread ends here, with its hook and any message left for it
		user32, thread := windows.NewLazySystemDLL("user32.dll"), uintptr(windows.GetCurrentThreadId())
		relabel := windows.NewCallback(func(code, box, _ uintptr) uintptr {
			if code == hcbtActivate {
				for id, label := range labels {
					wide := windows.StringToUTF16Ptr(strings.ReplaceAll(label, "&", "&&"))
					_, _, _ = user32.NewProc("SetDlgItemTextW").Call(box, id, uintptr(unsafe.Pointer(wide)))
				}
			}
			return 0
		})
		_, _, _ = user32.NewProc("SetWindowsHookExW").Call(whCBT, relabel, 0, thread) // without it they read Yes and No
		defer context.AfterFunc(ctx, func() { _, _, _ = user32.NewProc("PostThreadMessageW").Call(thread, wmQuit, 0, 0) })()
		button, err = windows.MessageBox(0, windows.StringToUTF16Ptr(text), windows.StringToUTF16Ptr(title),
			buttons|windows.MB_ICONINFORMATION|windows.MB_SETFOREGROUND|windows.MB_TOPMOST)
	}()
	<-closed
	if err != nil {
		return 0, fmt.Errorf("no message box could be shown: %w", err)
	}
	return button, nil
}
