package desktop

import (
	"context"
	"errors"
	"os"
)

func graphical() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

func ask(ctx context.Context, q Question) (Answer, error) {
	answer, busErr := askByNotification(ctx, q)
	if busErr == nil {
		return answer, nil
	}
	answer, err := askByDialog(ctx, q)
	if err != nil {
		return "", errors.Join(busErr, err)
	}
	return answer, nil
}

func notify(ctx context.Context, title, text string) error {
	busErr := tellByNotification(ctx, title, text)
	if busErr == nil {
		return nil
	}
	if err := tellByDialog(title, text); err != nil {
		return errors.Join(busErr, err)
	}
	return nil
}
