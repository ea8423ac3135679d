"""A Selenium suite in the old style: XPath, sleeps, and a fixed address."""

import os
import time

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support import expected_conditions
from selenium.webdriver.support.ui import WebDriverWait

GITEA = "http://localhost:3000"
PASSWORD = os.environ["DANA_PASSWORD"]


class Browser:
    def __init__(self):
        self.driver = webdriver.Chrome()

    def open(self, path):
        self.driver.get(GITEA + path)

    def one(self, xpath):
        condition = expected_conditions.presence_of_element_located((By.XPATH, xpath))
        return WebDriverWait(self.driver, 30, 0.1).until(condition)

    def all(self, xpath):
        return self.driver.find_elements(By.XPATH, xpath)

    def leave_by(self, action):
        page = self.driver.find_element(By.XPATH, "/html")
        action()
        WebDriverWait(self.driver, 30, 0.1).until(expected_conditions.staleness_of(page))
        time.sleep(0.2)

    def follow(self, xpath):
        self.leave_by(self.one(xpath).click)

    def sign_in(self, password, then):
        self.open("/user/login?redirect_to=" + then)
        self.one("//input[@id='user_name']").send_keys("dana")
        self.one("//input[@id='password']").send_keys(password)
        self.follow("//form//button[contains(@class,'primary')]")


@pytest.fixture(scope="module")
def browser():
    own = Browser()
    yield own
    own.driver.quit()


def test_home_page_has_its_title(browser):
    browser.open("/")
    assert "Gitea" in browser.driver.title


def test_explore_lists_the_repository(browser):
    browser.open("/explore/repos")
    assert browser.one("//div[@class='flex-item-body'][1]").text == "Notes on the garden"


def test_search_finds_nothing(browser):
    browser.leave_by(lambda: browser.one("//input[@name='q']").send_keys("kitchen", Keys.ENTER))
    assert browser.all("//a[text()='garden']") == []
    assert browser.one("//input[@name='q']").get_attribute("value") == "kitchen"


def test_readme_is_shown(browser):
    browser.open("/dana/garden")
    assert browser.one("//div[@id='readme']//h1").text == "garden"


def test_issues_are_listed_newest_first(browser):
    browser.open("/dana/garden/issues")
    titles = [link.text for link in browser.all("//a[contains(@class,'issue-title')]")]
    assert titles == ["Plant the roses", "The gate squeaks"]


def test_an_issue_opens_from_the_list(browser):
    browser.follow("//a[contains(@class,'issue-title')][contains(.,'squeaks')]")
    assert browser.driver.current_url == GITEA + "/dana/garden/issues/1"
    assert browser.one("//div[contains(@class,'render-content')]/p").text == "It needs oil."


def test_labels_are_listed(browser):
    browser.open("/dana/garden/labels")
    assert browser.one("//div[@class='label-title']").text == "urgent"


def test_an_unknown_repository_is_not_found(browser):
    browser.open("/dana/kitchen")
    assert "Page Not Found" in browser.driver.title


def test_settings_need_a_login(browser):
    browser.open("/user/settings")
    assert browser.driver.current_url == GITEA + "/user/login"
    assert not browser.one("//input[@name='remember']").is_selected()


def test_a_wrong_password_is_refused(browser):
    browser.sign_in("a-wrong-guess", then="/")
    assert "incorrect" in browser.one("//div[contains(@class,'flash-error')]").text


def test_the_profile_can_be_changed(browser):
    browser.sign_in(PASSWORD, then="/user/settings")
    browser.one("//input[@id='full_name']").clear()
    browser.one("//input[@id='full_name']").send_keys("Dana Dale")
    browser.follow("//button[contains(.,'Update Profile')]")
    assert browser.one("//div[contains(@class,'flash-success')]").is_displayed()
    assert browser.one("//input[@id='full_name']").get_attribute("value") == "Dana Dale"


def test_an_issue_can_be_opened(browser):
    browser.open("/dana/garden/issues/new")
    browser.one("//input[@id='issue_title']").send_keys("The hose leaks")
    browser.follow("//form[@id='new-issue']//button[contains(@class,'primary')]")
    assert "The hose leaks" in browser.one("//div[@id='issue-title-display']/h1").text


def test_an_issue_can_be_closed(browser):
    browser.open("/dana/garden/issues/1")
    browser.follow("//button[@id='status-button']")
    assert browser.one("//*[contains(@class,'issue-state-label')]").text == "Closed"


def test_a_milestone_can_be_made(browser):
    browser.open("/dana/garden/milestones/new")
    browser.one("//input[@name='title']").send_keys("Spring")
    browser.follow("//button[contains(.,'Create Milestone')]")
    assert browser.one("//div[@class='milestone-list']//h3/a").text == "Spring"


def test_the_profile_shows_the_new_name(browser):
    browser.open("/dana")
    assert browser.one("//div[contains(@class,'profile-avatar-name')]/span[1]").text == "Dana Dale"
